file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(lightir PRIVATE ${sources})
