"""Clustering tendency: does the table have groups at all?"""
