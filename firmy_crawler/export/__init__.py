"""Joins a run's records with what else is known, and writes them in the formats that are listed here for Scrapy."""

FEED_EXPORTERS = {
    "csv": f"{__name__}.csv_files.CsvExporter",
    "excel": f"{__name__}.csv_files.ExcelCsvExporter",
    "xlsx": f"{__name__}.workbook.WorkbookExporter",
    "lean": f"{__name__}.workbook.LeanWorkbookExporter",
    "parquet": f"{__name__}.parquet.ParquetExporter",
    "json": f"{__name__}.exporters.JsonExporter",
    **dict.fromkeys(["jsonl", "jsonlines", "jl", "ndjson"], f"{__name__}.exporters.JsonLinesExporter"),
}
FEED_STORAGES = dict.fromkeys(["", "file"], f"{__name__}.feeds.StagedFileStorage")
