"""The leaderboard and its tabs."""
