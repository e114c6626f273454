"""The XLSX workbook: its sheets, their layout and their cells."""
