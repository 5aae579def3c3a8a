"""Answer keys and cases made from a repo itself, by no tool that is measured against them."""
