"""The JSON that pose estimators and their users' scripts write."""
