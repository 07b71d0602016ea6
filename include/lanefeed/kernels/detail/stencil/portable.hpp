// The blur and sharpness loops in plain C++.
#pragma once
