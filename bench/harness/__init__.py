"""What the benchmarks share. `./dev bench` puts this package on the path.

A benchmark fills a `page.Page` and publishes it. That writes its Markdown, and a `record.Record` of
its hardware, versions and headline figures. `summary` makes docs/performance.md and the README's
figures from all the records. A benchmark's targets appear on no page: `--check` judges them.
"""
