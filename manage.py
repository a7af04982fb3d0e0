#!/usr/bin/env python
from leaderboard.manage import main

if __name__ == "__main__":
    main()
