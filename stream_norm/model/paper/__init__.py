"""The system of Min and Mott (W-NUT 2015): a dictionary, then LSTMs that pick an edit script."""
