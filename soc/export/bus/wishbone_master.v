    ${module} core (
        .wb_clk_i(clk),
        .wb_rst_i(rst),
        .wb_cyc_i(write || read),
        .wb_stb_i(write || read),
        .wb_we_i(write),
        .wb_adr_i(address),
        .wb_sel_i(4'hf),
        .wb_dat_i(data),
        .wb_dat_o(read_data),
        .wb_ack_o(done),
        .irq(irq)
    );
