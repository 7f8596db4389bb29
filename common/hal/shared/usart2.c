/* Registers: RM0090 and RM0038, chapter "USART". */
#include "shared/usart2.h"

#include "shared/pins.h"

#define GPIOA 0x40020000
#define ALTERNATE_USART2 7

#define USART2_SR REGISTER(0x40004400)
#define USART_SR_RXNE BIT(5)
#define USART_SR_TXE BIT(7)
#define USART2_DR REGISTER(0x40004404)
#define USART2_BRR REGISTER(0x40004408)
#define USART2_CR1 REGISTER(0x4000440C)
#define USART_CR1_RE BIT(2)
#define USART_CR1_TE BIT(3)
#define USART_CR1_UE BIT(13)

static uint32_t clock_hertz;

void board_set_baud(uint32_t baud)
{
    USART2_BRR = (clock_hertz + baud / 2) / baud;
}

void usart2_setup(uint32_t bus_hertz)
{
    clock_hertz = bus_hertz;
    serial_pins_connect(GPIOA, ALTERNATE_USART2);
    board_set_baud(BOARD_BAUD);
    USART2_CR1 = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE;
}

void board_send(uint8_t byte)
{
    while (!(USART2_SR & USART_SR_TXE)) {
    }
    USART2_DR = byte;
}

uint8_t board_receive(void)
{
    while (!(USART2_SR & USART_SR_RXNE)) {
    }
    return (uint8_t)USART2_DR;
}
