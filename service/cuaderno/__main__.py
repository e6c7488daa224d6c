import sys

if sys.argv[1:3] == ["hook", "run"]:  # Claude Code waits for it, so it skips loading the other commands.
    from cuaderno.integrations.claude_code import hook

    hook.main(sys.argv[3:])
else:
    from cuaderno.cli.main import main

    main()
