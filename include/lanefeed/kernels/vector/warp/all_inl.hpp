// The warp loops. Included once for each Highway target.
