from ensprune.cli import main

main(prog_name="ensprune")
