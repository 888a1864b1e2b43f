"""Netplay. Each host is handed its clock and its network, so a test can lend it both."""
