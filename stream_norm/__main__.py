import sys

from stream_norm.cli.main import main

sys.exit(main())
