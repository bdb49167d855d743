"""A keyring in memory, which a test can lock or break."""

import threading


class MemoryKeyring:
    def __init__(self):
        self.saved = {}
        self.unlocked = threading.Event()
        self.unlocked.set()
        self.failure = None
        self.before_each = lambda: None

    @property
    def keys(self):
        return {variable: key for (_, variable), key in self.saved.items()}

    def _enter(self):
        self.unlocked.wait()
        self.before_each()
        if self.failure:
            raise self.failure

    def get_password(self, service, variable):
        self._enter()
        return self.saved.get((service, variable))

    def set_password(self, service, variable, key):
        self._enter()
        self.saved[service, variable] = key

    def delete_password(self, service, variable):
        self._enter()
        del self.saved[service, variable]
