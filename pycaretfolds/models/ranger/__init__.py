"""The forests of R's ranger (Wright and Ziegler, 2017), tree for tree as on Linux."""
