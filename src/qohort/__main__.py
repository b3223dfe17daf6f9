from qohort.cli import main

main()
