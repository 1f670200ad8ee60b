from uncipher.cli.main import main

main()
