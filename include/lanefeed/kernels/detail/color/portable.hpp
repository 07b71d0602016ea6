// The colour loops in plain C++.
#pragma once
