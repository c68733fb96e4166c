from copydesk.cli.main import main

main()
