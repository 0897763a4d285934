"""The learner's dashboard.

Each chart is built by a function that takes `DashboardData`, and `tabs` lists the charts.
"""
