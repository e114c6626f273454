"""Lists the output formats, in the form of Scrapy's settings."""

FEED_EXPORTERS = {
    "csv": f"{__package__}.csv_files.CsvExporter",
    "excel": f"{__package__}.csv_files.ExcelCsvExporter",
    "xlsx": "firmy_crawler.export.workbook.exporter.WorkbookExporter",
    "lean": "firmy_crawler.export.workbook.exporter.LeanWorkbookExporter",
    "parquet": f"{__package__}.parquet.ParquetExporter",
    "json": f"{__package__}.json_files.JsonExporter",
    **dict.fromkeys(["jsonl", "jsonlines", "jl", "ndjson"], f"{__package__}.json_files.JsonLinesExporter"),
}

FEED_STORAGES = dict.fromkeys(["", "file"], "firmy_crawler.export.feeds.StagedFileStorage")
