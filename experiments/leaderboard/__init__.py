"""`durbar league`: a standing leaderboard, to which agents are added one by one."""
