// The warp loops in plain C++.
#pragma once
