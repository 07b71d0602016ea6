// The colour loops. Included once for each Highway target.
