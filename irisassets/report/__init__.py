"""Answers for people: sentences, tables and figures from a data set's views.

results                  one data set's views, and whether they are current
advice, findings         the answers in plain sentences
exhibits, sections       which tables and charts there are; `charts` selects their points
headings                 each column's heading, unit and digits
drawing, eyes            charts and eye images as pictures
page, edition            the HTML file, and whether it is up to date

Nothing is imported here: a run with nothing to do must not pay for matplotlib.
"""
