"""Files of named arrays, and the migrations of older model files. It knows no class of the package."""
