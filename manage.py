#!/usr/bin/env python
from srsweb.cli import main

if __name__ == "__main__":
    main()
