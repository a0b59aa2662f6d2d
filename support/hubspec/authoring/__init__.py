"""Tools for those who write scenarios.

checking      what is wrong with feature files, saved or not
fixing        mend what can be mended without asking
phrase_book   the vocabulary and the project's own steps, to search and to print
connecting    a profile from a pasted address or `curl` command
keys          the keys in such a request, and the .env that they go to
talking       a scenario that is written by talking to the target
offers        the checks that suit what happened in such a conversation
capture/      a scenario from a conversation that went wrong
detection/    what kind of target is at an address
init/         a new project
"""
