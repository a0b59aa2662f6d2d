"""All that differs between operating systems. No other module asks which one this is.

programs   starting behave and launched targets, and ending them
workers    forking or spawning a worker process
signals    Ctrl-C and the other requests to stop
files      locks, links, and replacing a file that is being read
places     where caches, settings and certificates are kept
shell      commands as a person would type them
windows    the calls of Windows that Python's library lacks
"""

from hubspec.processes.programs import Process, start_behave, start_module

__all__ = ["Process", "start_behave", "start_module"]
