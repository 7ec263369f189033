from .errors import RError as RError
from .errors import RUnavailableError as RUnavailableError
from .errors import RWarning as RWarning
