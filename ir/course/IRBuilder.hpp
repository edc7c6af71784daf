#include "lightir_course.hpp"
