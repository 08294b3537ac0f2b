import sys

from robustge.cli import main

sys.exit(main())
