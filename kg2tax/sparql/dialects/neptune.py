"""Amazon Neptune. Its answers do not name it, so behind a proxy only its status page does."""

from kg2tax.sparql.dialects.dialect import Dialect

NEPTUNE = Dialect(
    "Neptune",
    signature=(
        r"^origin: .*\.neptune\.([\w-]+\.)?amazonaws\.com(\.cn)?(:\d+)?$"
        r'|^(Trailer: .*)?X-Neptune-|^status page: .*"dbEngineVersion"'
    ),
    time_limit="TimeLimitExceededException",
    gives_asserted=True,
)
