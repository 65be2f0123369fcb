import sys

from sextant_client.commands import main

sys.exit(main())
