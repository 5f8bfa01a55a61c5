from emclean_refine.cli import main

main(prog_name="emclean-refine")
