def find_conflicts(*a):
    return None
