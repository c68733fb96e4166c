"""How to start a process that the terminal's Ctrl-C does not reach."""

import subprocess

# For Popen's `creationflags`, since Windows ignores `start_new_session`.
OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
