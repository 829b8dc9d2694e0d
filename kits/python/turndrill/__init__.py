"""turndrill's kit for Python.

turndrill.adapter is for writing an adapter, and turndrill.testing for running the fake providers in your own tests.
"""
