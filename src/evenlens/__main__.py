from evenlens.cli.main import main

main()
