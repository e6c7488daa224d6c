import gc
import os
import sys

if sys.argv[1:3] == ["hook", "run"]:  # Claude Code waits for it, so it skips loading the other commands.
    gc.disable()  # Collecting garbage and unloading modules would take a third of its short life.
    from cuaderno.integrations.claude_code import hook

    hook.main(sys.argv[3:])
    os._exit(0)
else:
    from cuaderno.cli.main import main

    main()
