from cuaderno.cli.main import main

main()
