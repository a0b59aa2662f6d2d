from hubspec.runner import take_over

take_over(__file__)
