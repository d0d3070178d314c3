# Stands in for Vivado: runs the real script and constraints, and invents the results.
# SLACKS gives the worst setup slack for each of the placer's directives, and HOLD the hold slack.
if {$argv eq "-version"} { puts "vivado v2024.2 (64-bit)"; exit }
set script [lindex $argv [lsearch $argv -source]+1]
set argv [lrange $argv [lsearch $argv -tclargs]+1 end]

proc contents {name} { set file [open $name]; return [read $file] }
proc put {name text} { set file [open $name w]; puts -nonewline $file $text; close $file }
foreach name {set_msg_config synth_design opt_design phys_opt_design route_design create_clock
              set_property report_timing_summary} { proc $name args {} }

set periods [dict create]
foreach {- period net} [regexp -all -inline {period (\S+) \[get_nets (\w+)} [contents nextpnr.xdc]] {
    dict set periods $net $period
}
proc declared {kind name} {
    regsub {\[\d+\]} $name "" bus
    if {![regexp -line "^ *$kind .* $bus\[,;\]?$" $::verilog]} { error "ERROR: no $name" }
    return $name
}
proc read_verilog {names} { set ::verilog [contents [lsearch -inline $names hashsoc.v]] }
proc read_xdc {name} { source $name }
proc get_ports {name} { declared (input|output|inout) $name }
proc get_nets {name} { declared wire $name }
proc get_clocks {args} { expr {$args eq "" ? [dict keys $::periods] : [lindex $args end]} }
proc current_design {} {}
proc set_max_delay {only - from - to ns} { set ::limit($from,$to) $ns }
proc place_design {- directive} { set ::slack [dict get $::env(SLACKS) $directive] }

proc get_timing_paths {quiet check - from - to} {
    if {$from ne $to} {
        set slack [expr {$check eq "-hold" ? "" : $::limit($from,$to) - 2}]
    } else {
        set slack [expr {$check eq "-hold" ? $::env(HOLD) : $::slack}]
    }
    list [dict create DATAPATH_DELAY 2 SLACK $slack]
}
proc get_property {name object} {
    expr {$name eq "PERIOD" ? [dict get $::periods $object] : [dict get $object $name]}
}
proc report_utilization {- name} {
    put $name "| Slice LUTs      | 9000 | 0 | 20800 |\n| Slice Registers |  8000 | 0 | 41600 |
| Block RAM Tile    | 36.5 |     0 |        50 |\n"
}
proc write_bitstream {force name} { put $name "from Vivado" }

source $script
