"""Gives each value that was found on a site the probability that it belongs in the record, and chooses among them.

The terms of this package:
    mention      a candidate: one place where a page or its metadata states a value
    option       one distinct value, with all its mentions
    occurrence   a mention that visitors see, with the words and values around it
    card         the occurrences that a visitor sees as one entry: a party and the details given for it
    cue          a group of phrases with one meaning, such as `seat` or `credit`
    operator     the company or person whose site it is
"""
