from .core.errors import CaretWarning as CaretWarning
from .core.errors import InputError as InputError
from .rbase.collation import get_collation as get_collation
from .rbase.collation import set_collation as set_collation
from .rbase.stream import Stream as Stream
from .rbase.stream import get_stream as get_stream
from .rbase.stream import set_seed as set_seed
