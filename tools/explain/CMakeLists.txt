add_library(lightc_explain STATIC allocation_chart.cpp flow_graph.cpp html.cpp page.cpp)
target_link_libraries(lightc_explain PUBLIC lightir)
