from srsweb.cli import main

main()
