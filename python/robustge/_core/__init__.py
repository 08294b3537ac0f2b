"""What every stage shares: calls into C++, edge lists, linear algebra, options and safe files."""
