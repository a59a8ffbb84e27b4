# Finds clptx through pkg-config: set PKG_CONFIG_PATH to its lib/pkgconfig.
CLPTX := $(shell pkg-config --variable=clptx clptx)
CXXFLAGS += -std=c++20 $(shell pkg-config --cflags clptx)
LDLIBS += $(shell pkg-config --libs clptx)

blur: main.cpp blur.clptx.hpp
	$(CXX) $(CXXFLAGS) $< -o $@ $(LDLIBS)

blur.clptx.hpp: blur.clcpp
	$(CLPTX) $< --instantiate='blur5=blur<float, 5>' --header=$@ -MD -MP -MT $@

-include blur.d
