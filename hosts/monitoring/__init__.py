"""What an operator needs of a server: logs, metrics, health, and an orderly stop.

`flags`, `log`, `stopping` and `work` are light, and every run imports them. The rest is imported
only by a run that asks for it.
"""
