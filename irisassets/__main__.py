from irisassets.cli import main

main()
