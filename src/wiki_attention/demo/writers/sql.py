"""SQL table dumps as mariadb-dump writes them today, with one row on each line."""

import gzip
from collections.abc import Sequence
from datetime import date
from pathlib import Path

Row = tuple[int | float | str | None, ...]

# The lines of each CREATE TABLE, as in MediaWiki's schema.
TABLES = {
    "page": [
        "`page_id` int(8) unsigned NOT NULL AUTO_INCREMENT",
        "`page_namespace` int(11) NOT NULL DEFAULT 0",
        "`page_title` varbinary(255) NOT NULL DEFAULT ''",
        "`page_is_redirect` tinyint(1) unsigned NOT NULL DEFAULT 0",
        "`page_is_new` tinyint(1) unsigned NOT NULL DEFAULT 0",
        "`page_random` double unsigned NOT NULL DEFAULT 0",
        "`page_touched` binary(14) NOT NULL",
        "`page_links_updated` binary(14) DEFAULT NULL",
        "`page_latest` int(8) unsigned NOT NULL DEFAULT 0",
        "`page_len` int(8) unsigned NOT NULL DEFAULT 0",
        "`page_content_model` varbinary(32) DEFAULT NULL",
        "`page_lang` varbinary(35) DEFAULT NULL",
        "PRIMARY KEY (`page_id`)",
        "UNIQUE KEY `page_name_title` (`page_namespace`,`page_title`)",
    ],
    "categorylinks": [
        "`cl_from` int(8) unsigned NOT NULL DEFAULT 0",
        "`cl_sortkey` varbinary(230) NOT NULL DEFAULT ''",
        "`cl_timestamp` timestamp NOT NULL DEFAULT current_timestamp() ON UPDATE current_timestamp()",
        "`cl_sortkey_prefix` varbinary(255) NOT NULL DEFAULT ''",
        "`cl_type` enum('page','subcat','file') NOT NULL DEFAULT 'page'",
        "`cl_collation_id` smallint(5) unsigned NOT NULL DEFAULT 0",
        "`cl_target_id` bigint(20) unsigned NOT NULL",
        "PRIMARY KEY (`cl_from`,`cl_target_id`)",
    ],
    "linktarget": [
        "`lt_id` bigint(20) unsigned NOT NULL AUTO_INCREMENT",
        "`lt_namespace` int(11) NOT NULL",
        "`lt_title` varbinary(255) NOT NULL",
        "PRIMARY KEY (`lt_id`)",
        "UNIQUE KEY `lt_namespace_title` (`lt_namespace`,`lt_title`)",
    ],
    "redirect": [
        "`rd_from` int(8) unsigned NOT NULL DEFAULT 0",
        "`rd_namespace` int(11) NOT NULL DEFAULT 0",
        "`rd_title` varbinary(255) NOT NULL DEFAULT ''",
        "`rd_interwiki` varbinary(32) DEFAULT NULL",
        "`rd_fragment` varbinary(255) DEFAULT NULL",
        "PRIMARY KEY (`rd_from`)",
    ],
    "page_props": [
        "`pp_page` int(10) unsigned NOT NULL",
        "`pp_propname` varbinary(60) NOT NULL",
        "`pp_value` blob NOT NULL",
        "`pp_sortkey` float DEFAULT NULL",
        "PRIMARY KEY (`pp_page`,`pp_propname`)",
    ],
    "pagelinks": [
        "`pl_from` int(8) unsigned NOT NULL DEFAULT 0",
        "`pl_from_namespace` int(11) NOT NULL DEFAULT 0",
        "`pl_target_id` bigint(20) unsigned NOT NULL",
        "PRIMARY KEY (`pl_from`,`pl_target_id`)",
    ],
}

ESCAPES = {"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\r": "\\r", "\0": "\\0", "\x1a": "\\Z"}
_ESCAPE_TABLE = str.maketrans(ESCAPES)


def table_head(table: str, wiki: str) -> str:
    """Return everything before the first INSERT."""
    columns = ",\n  ".join(TABLES[table])
    return (
        "/*M!999999\\- enable the sandbox mode */ \n"
        f"-- Synthetic data in the form of a MariaDB dump\n--\n-- Host: localhost    Database: {wiki}\n\n"
        "/*!40101 SET NAMES utf8mb4 */;\n\n"
        f"--\n-- Table structure for table `{table}`\n--\n\n"
        f"DROP TABLE IF EXISTS `{table}`;\n"
        f"CREATE TABLE `{table}` (\n  {columns}\n"
        ") ENGINE=InnoDB DEFAULT CHARSET=binary ROW_FORMAT=COMPRESSED;\n\n"
        f"--\n-- Dumping data for table `{table}`\n--\n\n"
        f"/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;\n"
    )


def insert_head(table: str) -> str:
    return f"INSERT INTO `{table}` VALUES\n"


def table_foot(table: str, dump_date: date) -> str:
    return f"/*!40000 ALTER TABLE `{table}` ENABLE KEYS */;\n\n-- Dump completed on {dump_date} 12:00:00\n"


def write_table(path: Path, table: str, wiki: str, dump_date: date, rows: Sequence[Row]) -> None:
    """Write a gzipped table that is small enough for one statement."""
    values = ",\n".join(f"({','.join(map(_literal, row))})" for row in rows)
    text = f"{table_head(table, wiki)}{insert_head(table)}{values};\n{table_foot(table, dump_date)}"
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def _literal(value: int | float | str | None) -> str:
    if value is None:
        return "NULL"
    return f"'{value.translate(_ESCAPE_TABLE)}'" if isinstance(value, str) else str(value)
