"""The catalog folder: what should be in it, how it is kept, and how it is read.

settings, grids, conditions   what the user asks for
study                         that, with the source files as they are now
table, recipes                how a table says which rows it wants
coverage                      which of those rows are stored already
run, work, workers            computing the rest
parts, store                  Parquet files, and publishing them safely
views, database, reader       SQL
datasets, upkeep              adding, listing, pruning and removing

Nothing is imported here: a worker process limits its threads before it loads NumPy or polars.
"""
